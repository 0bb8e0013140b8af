"""The doctor's report on the set-up."""
