<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Email;

class TemplateList
{
    public function __construct(
        private readonly array $items,
        private readonly int $totalCount,
    ) {
    }

    /** @return \Storehand\Companion\Api\Data\Email\Template[] */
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
