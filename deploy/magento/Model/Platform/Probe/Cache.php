<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Platform\Probe;

use Magento\Framework\App\DeploymentConfig;
use Storehand\Companion\Model\Platform\Reading;

class Cache implements ProbeInterface
{
    public function __construct(private readonly DeploymentConfig $deployment, private readonly Redis $redis)
    {
    }

    public function probe(Reading $reading): void
    {
        $this->readFrontend('default', $reading);
    }

    public function readFrontend(string $name, Reading $reading): void
    {
        $frontend = $this->deployment->get("cache/frontend/$name") ?: [];
        $options = $frontend['backend_options'] ?? [];
        // A two-level cache names its shared half among its options.
        $backend = $options['remote_backend'] ?? $frontend['backend'] ?? 'file';
        if (preg_match('/redis|valkey/i', $backend)) {
            $this->redis->read($options['remote_backend_options'] ?? $options, $reading);
            return;
        }
        $reading->product = stripos($backend, 'file') === false ? $backend : 'files';
        $reading->probed = false;
    }
}
