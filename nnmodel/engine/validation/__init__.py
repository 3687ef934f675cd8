"""How good a network is: baselines, intervals and the importance of inputs."""
