<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Products;

class ViewOverrides
{
    public function __construct(
        private readonly int $storeId,
        private readonly array $attributeCodes,
    ) {
    }

    /** @return int */
    public function getStoreId(): int
    {
        return $this->storeId;
    }

    /** @return string[] */
    public function getAttributeCodes(): array
    {
        return $this->attributeCodes;
    }
}
