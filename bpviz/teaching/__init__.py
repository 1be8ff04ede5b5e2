"""The arithmetic of a network, written out for a learner."""
