"""What every page shares: template filters, context and error pages."""
