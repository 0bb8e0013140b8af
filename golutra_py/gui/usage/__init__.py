"""Tokens, their cost, and the limits of subscriptions."""
