<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Returns;

class Policy
{
    public function __construct(
        private readonly int $storeId,
        private readonly bool $enabled,
        private readonly int $returnDays,
        private readonly array $orderStatuses,
        private readonly bool $notifiesStaff,
    ) {
    }

    /** @return int */
    public function getStoreId(): int
    {
        return $this->storeId;
    }

    /** @return bool */
    public function getEnabled(): bool
    {
        return $this->enabled;
    }

    /** @return int */
    public function getReturnDays(): int
    {
        return $this->returnDays;
    }

    /** @return string[] */
    public function getOrderStatuses(): array
    {
        return $this->orderStatuses;
    }

    /** @return bool */
    public function getNotifiesStaff(): bool
    {
        return $this->notifiesStaff;
    }
}
