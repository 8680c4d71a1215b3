"""Makes children: pyribs emitters over a view of the archive, which the server alone keeps and judges."""
