"""Cart price rules and their coupons."""
