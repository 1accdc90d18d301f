"""What the papers state, our verdict on each statement, and the check behind the verdict."""
