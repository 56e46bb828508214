<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Platform\Probe;

use Magento\Framework\Amqp\Config as Broker;
use Magento\Framework\App\DeploymentConfig;
use Storehand\Companion\Model\OptionalModules;
use Storehand\Companion\Model\Platform\Reading;
use Storehand\Companion\Model\Upkeep\DatabaseQueues;

class Queues implements ProbeInterface
{
    public function __construct(
        private readonly DeploymentConfig $deployment,
        private readonly DatabaseQueues $inDatabase,
        private readonly OptionalModules $modules,
    ) {
    }

    public function probe(Reading $reading): void
    {
        $reading->product = 'database';
        $reading->facts['cron_starts_consumers'] = (bool) $this->deployment->get('cron_consumers_runner/cron_run', 1);
        $queues = $this->inDatabase->withWork();
        $reading->facts['waiting_in_database'] = array_sum(array_map(fn ($queue) => $queue->getWaiting(), $queues));
        if ($times = array_filter(array_map(fn ($queue) => $queue->getOldestAt(), $queues))) {
            $reading->facts['longest_wait_seconds'] = time() - strtotime(min($times) . ' UTC');
        }
        if ($this->modules->has('Magento_Amqp') && $this->deployment->get('queue/amqp/host')) {
            $reading->product = 'rabbitmq';
            // A connection of its own, which closes with this object. The library gives up after 3 seconds.
            $broker = new Broker($this->deployment);
            $reading->version = $broker->getChannel()->getConnection()->getServerProperties()['version'][1] ?? null;
        }
    }
}
