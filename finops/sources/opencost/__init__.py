"""Holdings from OpenCost and Kubecost."""
