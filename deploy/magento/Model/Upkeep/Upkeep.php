<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Upkeep;

use Storehand\Companion\Api\CachesInterface;
use Storehand\Companion\Api\Data\Upkeep\Cron;
use Storehand\Companion\Api\Data\Upkeep\Overview;
use Storehand\Companion\Api\IndexersInterface;
use Storehand\Companion\Api\UpkeepInterface;

class Upkeep implements UpkeepInterface
{
    public function __construct(
        private readonly CachesInterface $caches,
        private readonly IndexersInterface $indexers,
        private readonly CronHistory $cron,
        private readonly DatabaseQueues $queues,
        private readonly Modules $modules,
        private readonly PageCache $pageCache,
    ) {
    }

    public function getCron(): Cron
    {
        return new Cron($this->cron->pulse(), $this->cron->jobs());
    }

    public function getModules(): array
    {
        return $this->modules->all();
    }

    public function getOverview(): Overview
    {
        $indexing = $this->indexers->getList();
        return new Overview(
            caches: $this->caches->getList(),
            indexers: $indexing->getItems(),
            cron: new Cron($indexing->getCron(), $this->cron->jobs()),
            queues: $this->queues->withWork(),
            pageCache: $this->pageCache->application(),
            pageLifetime: $this->pageCache->lifetime(),
        );
    }
}
