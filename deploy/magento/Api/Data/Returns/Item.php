<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Returns;

class Item
{
    /**
     * @param int $orderItemId
     * @param int $qtyRequested
     * @param int|null $conditionId
     */
    public function __construct(
        private readonly int $orderItemId,
        private readonly int $qtyRequested,
        private readonly ?int $conditionId = null,
    ) {
    }

    /** @return int */
    public function getOrderItemId(): int
    {
        return $this->orderItemId;
    }

    /** @return int */
    public function getQtyRequested(): int
    {
        return $this->qtyRequested;
    }

    /** @return int|null */
    public function getConditionId(): ?int
    {
        return $this->conditionId;
    }
}
