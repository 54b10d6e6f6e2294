"""Rigs and measurements that the tests share."""
