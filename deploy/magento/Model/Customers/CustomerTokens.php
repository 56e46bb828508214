<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Customers;

use Magento\Customer\Api\CustomerRepositoryInterface;
use Magento\Integration\Api\CustomerTokenServiceInterface;
use Storehand\Companion\Api\CustomerTokensInterface;

class CustomerTokens implements CustomerTokensInterface
{
    public function __construct(
        private readonly CustomerRepositoryInterface $customers,
        private readonly CustomerTokenServiceInterface $tokens,
    ) {
    }

    public function revoke(int $customerId): bool
    {
        // The token service takes any number for a customer.
        $customer = $this->customers->getById($customerId);
        return $this->tokens->revokeCustomerAccessToken((int) $customer->getId());
    }
}
