"""Scheduled reports: a job file is run for a period, mailed once, and recorded in a ledger."""
