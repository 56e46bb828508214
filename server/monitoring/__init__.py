"""What the daemon tells a load balancer and Prometheus about itself."""
