"""The Evaluate tab: scores, errors and tuning."""
