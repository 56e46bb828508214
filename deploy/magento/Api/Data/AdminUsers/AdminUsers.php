<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\AdminUsers;

class AdminUsers
{
    public function __construct(
        private readonly array $items,
        private readonly int $totalCount,
    ) {
    }

    /** @return \Storehand\Companion\Api\Data\AdminUsers\AdminUser[] */
    public function getItems(): array
    {
        return $this->items;
    }

    /** @return int */
    public function getTotalCount(): int
    {
        return $this->totalCount;
    }
}
