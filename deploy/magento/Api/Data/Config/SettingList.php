<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Config;

class SettingList
{
    public function __construct(
        private readonly array $items,
        private readonly int $totalCount,
        private readonly string $scope,
        private readonly int $scopeId,
        private readonly array $staleCaches,
    ) {
    }

    /** @return \Storehand\Companion\Api\Data\Config\Setting[] */
    public function getItems(): array
    {
        return $this->items;
    }

    /** @return int */
    public function getTotalCount(): int
    {
        return $this->totalCount;
    }

    /** @return string */
    public function getScope(): string
    {
        return $this->scope;
    }

    /** @return int */
    public function getScopeId(): int
    {
        return $this->scopeId;
    }

    /**
     * The enabled caches that a change marks as invalid.
     *
     * @return string[]
     */
    public function getStaleCaches(): array
    {
        return $this->staleCaches;
    }
}
