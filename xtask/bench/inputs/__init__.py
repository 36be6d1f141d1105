"""The data that both sides receive: splits of real data sets, and generated data."""
