<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Platform;

use Magento\Framework\Exception\InputException;
use Storehand\Companion\Api\Data\Platform\Backend;
use Storehand\Companion\Api\Data\Platform\Fact;
use Storehand\Companion\Model\Logs\Redactor;

/**
 * Runs the probes. One that fails is a backend that is down, never a failed request.
 */
class Backends
{
    /** @var array<string, Probe\ProbeInterface> */
    private readonly array $probes;

    public function __construct(
        private readonly Redactor $redactor,
        Probe\Application $magento,
        Probe\Php $php,
        Probe\Database $database,
        Probe\Cache $cache,
        Probe\Pages $pages,
        Probe\Sessions $sessions,
        Probe\SearchEngine $search,
        Probe\Queues $queue,
        Probe\Disk $disk,
    ) {
        $this->probes = [
            'magento' => $magento,
            'php' => $php,
            'database' => $database,
            'cache' => $cache,
            'page_cache' => $pages,
            'sessions' => $sessions,
            'search' => $search,
            'queue' => $queue,
            'disk' => $disk,
        ];
    }

    /**
     * @param string[] $names
     * @return Backend[]
     */
    public function probe(array $names): array
    {
        $known = array_keys($this->probes);
        if (array_diff($names, $known)) {
            throw new InputException(__('The backends are: %1.', implode(', ', $known)));
        }
        return array_map($this->one(...), array_values($names ? array_intersect($known, $names) : $known));
    }

    private function one(string $name): Backend
    {
        $reading = new Reading($name);
        try {
            $this->probes[$name]->probe($reading);
            [$state, $error] = [$reading->probed ? 'up' : 'not_probed', null];
        } catch (\Throwable $failure) {
            $message = preg_replace('~ in /\S+ on line \d+~', '', $failure->getMessage());
            [$state, $error] = ['down', $this->redactor->firstLine($message)];
        }
        $facts = [];
        foreach (array_filter($reading->facts, is_scalar(...)) as $fact => $value) {
            $facts[] = new Fact($fact, is_bool($value) ? json_encode($value) : (string) $value);
        }
        return new Backend($name, $reading->product, $state, $reading->version, $facts, $error);
    }
}
