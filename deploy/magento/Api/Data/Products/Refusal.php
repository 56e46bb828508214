<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Products;

class Refusal
{
    public function __construct(
        private readonly string $sku,
        private readonly string $reason,
    ) {
    }

    /** @return string */
    public function getSku(): string
    {
        return $this->sku;
    }

    /** @return string */
    public function getReason(): string
    {
        return $this->reason;
    }
}
