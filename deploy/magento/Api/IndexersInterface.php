<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Storehand\Companion\Api\Data\Upkeep\Indexing;

/**
 * System > Index Management.
 *
 * @api
 */
interface IndexersInterface
{
    /**
     * Every indexer, with its mode and backlog.
     *
     * @return \Storehand\Companion\Api\Data\Upkeep\Indexing
     */
    public function getList(): Indexing;

    /**
     * Mark exactly these indexers for cron to rebuild.
     *
     * @param string[] $ids
     * @return bool
     */
    public function invalidate(array $ids): bool;
}
