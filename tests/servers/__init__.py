"""Real servers for the tests and benchmarks: in containers where Docker answers, else native."""
