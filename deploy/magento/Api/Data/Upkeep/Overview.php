<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Upkeep;

/**
 * All that can stand between a saved change and the storefront.
 */
class Overview
{
    public function __construct(
        private readonly array $caches,
        private readonly array $indexers,
        private readonly Cron $cron,
        private readonly array $queues,
        private readonly ?string $pageCache,
        private readonly ?int $pageLifetime,
    ) {
    }

    /** @return \Storehand\Companion\Api\Data\Upkeep\CacheType[] */
    public function getCaches(): array
    {
        return $this->caches;
    }

    /** @return \Storehand\Companion\Api\Data\Upkeep\Indexer[] */
    public function getIndexers(): array
    {
        return $this->indexers;
    }

    /** @return \Storehand\Companion\Api\Data\Upkeep\Cron */
    public function getCron(): Cron
    {
        return $this->cron;
    }

    /** @return \Storehand\Companion\Api\Data\Upkeep\Queue[] */
    public function getQueues(): array
    {
        return $this->queues;
    }

    /** @return string|null */
    public function getPageCache(): ?string
    {
        return $this->pageCache;
    }

    /** @return int|null */
    public function getPageLifetime(): ?int
    {
        return $this->pageLifetime;
    }
}
