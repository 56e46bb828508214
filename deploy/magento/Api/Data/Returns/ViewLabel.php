<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Returns;

class ViewLabel
{
    public function __construct(
        private readonly int $storeId,
        private readonly string $label,
    ) {
    }

    /** @return int */
    public function getStoreId(): int
    {
        return $this->storeId;
    }

    /** @return string */
    public function getLabel(): string
    {
        return $this->label;
    }
}
