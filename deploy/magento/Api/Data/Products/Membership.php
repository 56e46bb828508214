<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Products;

/**
 * With no position, the product leaves the category.
 */
class Membership
{
    /**
     * @param string $sku
     * @param int|null $position
     */
    public function __construct(
        private readonly string $sku,
        private readonly ?int $position = null,
    ) {
    }

    /** @return string */
    public function getSku(): string
    {
        return $this->sku;
    }

    /** @return int|null */
    public function getPosition(): ?int
    {
        return $this->position;
    }
}
