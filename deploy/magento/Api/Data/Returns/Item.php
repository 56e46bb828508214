<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Returns;

/**
 * Each name is one word, since Magento fills a constructor only from keys that are spelt exactly alike.
 */
class Item
{
    /**
     * @param int $line the id of the order's item
     * @param int $qty
     * @param int|null $condition its id
     */
    public function __construct(
        private readonly int $line,
        private readonly int $qty,
        private readonly ?int $condition = null,
    ) {
    }

    /** @return int */
    public function getLine(): int
    {
        return $this->line;
    }

    /** @return int */
    public function getQty(): int
    {
        return $this->qty;
    }

    /** @return int|null */
    public function getCondition(): ?int
    {
        return $this->condition;
    }
}
