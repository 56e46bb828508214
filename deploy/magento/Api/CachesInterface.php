<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

/**
 * System > Cache Management.
 *
 * @api
 */
interface CachesInterface
{
    /**
     * Every cache type.
     *
     * @return \Storehand\Companion\Api\Data\Upkeep\CacheType[]
     */
    public function getList(): array;

    /**
     * Empty these cache types. Emptying the page cache also purges Varnish.
     *
     * @param string[] $types
     * @return bool
     */
    public function clean(array $types): bool;

    /**
     * Switch cache types on or off. The configuration cache cannot be switched off.
     *
     * @param string[] $types
     * @param bool $enabled
     * @return bool
     */
    public function setState(array $types, bool $enabled): bool;
}
