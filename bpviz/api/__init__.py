"""The Python interface. `bpviz` itself offers these names."""
