"""Neural networks: training sets, training jobs, stored models and predictions."""
