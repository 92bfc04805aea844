"""What an organisation holds to: how a belief is drafted, corroborated, confirmed and superseded."""
