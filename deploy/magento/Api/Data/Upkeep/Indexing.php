<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Upkeep;

/**
 * The indexers, and whether the cron that rebuilds them is alive.
 */
class Indexing
{
    public function __construct(
        private readonly array $items,
        private readonly CronPulse $cron,
    ) {
    }

    /** @return \Storehand\Companion\Api\Data\Upkeep\Indexer[] */
    public function getItems(): array
    {
        return $this->items;
    }

    /** @return \Storehand\Companion\Api\Data\Upkeep\CronPulse */
    public function getCron(): CronPulse
    {
        return $this->cron;
    }
}
