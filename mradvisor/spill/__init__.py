"""Write trace in, Markov chain, interfered share out. Pure."""
