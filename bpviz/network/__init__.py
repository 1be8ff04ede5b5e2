"""What a network is made of: one record for each activation, loss and kind of layer."""
