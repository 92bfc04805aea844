"""Following services: their APIs on a schedule, and their webhooks."""
