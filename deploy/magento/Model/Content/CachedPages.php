<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Content;

use Magento\Framework\App\CacheInterface;
use Magento\Framework\DataObject\IdentityInterface;
use Magento\Framework\Event\ManagerInterface;

class CachedPages
{
    public function __construct(
        private readonly CacheInterface $cache,
        private readonly ManagerInterface $events,
    ) {
    }

    /**
     * Drops the blocks and pages that show a record, from the built-in caches and from Varnish.
     */
    public function forget(IdentityInterface $record): void
    {
        // With no tags, the cache would be emptied.
        if ($tags = $record->getIdentities()) {
            $this->cache->clean($tags);
            $this->events->dispatch('clean_cache_by_tags', ['object' => $record]);
        }
    }
}
