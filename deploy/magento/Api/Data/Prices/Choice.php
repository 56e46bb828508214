<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Prices;

/**
 * A part of a bundle, or a download's link.
 */
class Choice
{
    public function __construct(
        private readonly UnitPrice $item,
        private readonly float $qty,
        private readonly bool $isDefault,
    ) {
    }

    /** @return \Storehand\Companion\Api\Data\Prices\UnitPrice */
    public function getItem(): UnitPrice
    {
        return $this->item;
    }

    /**
     * In one bundle.
     *
     * @return float
     */
    public function getQty(): float
    {
        return $this->qty;
    }

    /** @return bool */
    public function getIsDefault(): bool
    {
        return $this->isDefault;
    }
}
