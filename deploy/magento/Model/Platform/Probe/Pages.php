<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Platform\Probe;

use Magento\Framework\App\DeploymentConfig;
use Storehand\Companion\Model\Platform\Reading;
use Storehand\Companion\Model\Upkeep\PageCache;

class Pages implements ProbeInterface
{
    private const MOST_SERVERS = 4;

    public function __construct(
        private readonly PageCache $pageCache,
        private readonly Cache $cache,
        private readonly DeploymentConfig $deployment,
    ) {
    }

    public function probe(Reading $reading): void
    {
        $reading->product = $this->pageCache->application() ?? 'none';
        $reading->facts = ['lifetime_seconds' => $this->pageCache->lifetime()];
        if ($reading->product === 'built-in') {
            $this->cache->readFrontend('page_cache', $reading);
            return;
        }
        $servers = $reading->product === 'varnish' ? ($this->deployment->get('http_cache_hosts') ?: []) : [];
        $reading->probed = (bool) $servers;
        // Varnish tells nothing over HTTP, but a purge needs no more than an open port.
        foreach (array_slice($servers, 0, self::MOST_SERVERS) as $server) {
            fclose(fsockopen($server['host'], (int) ($server['port'] ?? 80), timeout: self::SECONDS));
        }
    }
}
