<?php

declare(strict_types=1);

namespace Storehand\Companion\Model;

use Magento\Framework\AuthorizationInterface;
use Magento\Framework\Exception\AuthorizationException;

/**
 * The admin panel guards a page with one resource, and each button on it with another.
 */
class FinerRights
{
    public function __construct(private readonly AuthorizationInterface $authorization)
    {
    }

    public function insistOn(string $resource): void
    {
        if (!$this->authorization->isAllowed($resource)) {
            throw new AuthorizationException(
                __("The consumer isn't authorized to access %resources.", ['resources' => $resource])
            );
        }
    }
}
