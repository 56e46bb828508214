<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Storehand\Companion\Api\Data\CatalogRules\IndexState;

/**
 * The index through which catalog price rules reach shoppers.
 *
 * @api
 */
interface CatalogRuleIndexInterface
{
    /**
     * Whether it is up to date, and whether cron is there to rebuild it.
     *
     * @return \Storehand\Companion\Api\Data\CatalogRules\IndexState
     */
    public function getState(): IndexState;

    /**
     * Mark it for cron to rebuild, as "Apply Rules" does, or rebuild it now.
     *
     * @param bool $now
     * @return \Storehand\Companion\Api\Data\CatalogRules\IndexState
     */
    public function apply(bool $now = false): IndexState;
}
