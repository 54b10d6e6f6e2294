"""Contacts, cycles and quality of any animation."""
