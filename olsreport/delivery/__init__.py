"""Scheduled reports: the job file, the run, the mail and the ledger."""
