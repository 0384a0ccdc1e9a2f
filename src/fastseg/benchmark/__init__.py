"""The workloads behind ``fastseg bench``, which the suites in bench/ share."""
