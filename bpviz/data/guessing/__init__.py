"""What each column is for. A name or a pattern raises a suspicion, and the data decide."""
