"""What public services know of Magento's releases and of Composer packages, and how to compare versions."""
