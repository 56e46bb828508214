"""The REST routes that we call, by subject, each with the ACL resource that Magento checks for it."""
