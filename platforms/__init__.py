"""Where bpviz can be installed, and checks that run it as other machines would."""
