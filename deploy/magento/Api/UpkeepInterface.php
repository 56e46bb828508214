<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Storehand\Companion\Api\Data\Upkeep\Cron;
use Storehand\Companion\Api\Data\Upkeep\Overview;

/**
 * What the admin panel has no page for.
 *
 * @api
 */
interface UpkeepInterface
{
    /**
     * Whether cron runs, and how each of its jobs has fared.
     *
     * @return \Storehand\Companion\Api\Data\Upkeep\Cron
     */
    public function getCron(): Cron;

    /**
     * Every installed module, enabled or not.
     *
     * @return \Storehand\Companion\Api\Data\Upkeep\Module[]
     */
    public function getModules(): array;

    /**
     * Caches, indexers, cron and queues at one moment.
     *
     * @return \Storehand\Companion\Api\Data\Upkeep\Overview
     */
    public function getOverview(): Overview;
}
