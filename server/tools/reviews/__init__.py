"""What shoppers write: product reviews, and what they type into the search box."""
