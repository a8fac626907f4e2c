"""Reads what pods held from OpenCost and Kubecost."""
