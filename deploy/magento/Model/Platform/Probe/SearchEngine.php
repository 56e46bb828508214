<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Platform\Probe;

use Magento\Framework\App\Config\ScopeConfigInterface;
use Magento\Framework\HTTP\Client\CurlFactory;
use Storehand\Companion\Model\Platform\Reading;

/**
 * Speaks HTTP, since each engine and release has a client class of its own, and any of them may be absent.
 */
class SearchEngine implements ProbeInterface
{
    public function __construct(private readonly ScopeConfigInterface $settings, private readonly CurlFactory $clients)
    {
    }

    public function probe(Reading $reading): void
    {
        $engine = (string) $this->settings->getValue('catalog/search/engine');
        $reading->product = $engine ?: 'none';
        if (!preg_match('/^(opensearch|elasticsearch\d*)$/', $engine)) {
            $reading->probed = false;
            return;
        }
        $version = $this->ask($engine, '')['version'] ?? [];
        $reading->product = ($version['distribution'] ?? null) === 'opensearch' ? 'opensearch' : 'elasticsearch';
        $reading->version = $version['number'] ?? null;
        $health = $this->ask($engine, '_cluster/health');
        $reading->facts = [
            'cluster' => $health['status'] ?? null,
            'nodes' => $health['number_of_nodes'] ?? null,
            'unassigned_shards' => $health['unassigned_shards'] ?? null,
        ];
        $indices = rawurlencode($this->setting($engine, 'index_prefix')) . '_product_*';
        $reading->facts['indexed_documents'] = $this->ask($engine, "$indices/_count")['count'] ?? null;
    }

    /** @return array<string, mixed> */
    private function ask(string $engine, string $path): array
    {
        $host = rtrim($this->setting($engine, 'server_hostname'), '/');
        $port = $this->setting($engine, 'server_port');
        $client = $this->clients->create();
        $client->setTimeout(self::SECONDS);
        if ($this->setting($engine, 'enable_auth')) {
            $client->setCredentials($this->setting($engine, 'username'), $this->setting($engine, 'password'));
        }
        $scheme = preg_match('~^https?://~i', $host) ? '' : 'http://';
        $client->get($scheme . $host . ($port ? ":$port" : '') . "/$path");
        // Magento's account may be allowed to search and no more.
        if ($client->getStatus() === 403) {
            return [];
        }
        $answer = json_decode($client->getBody(), true);
        if ($client->getStatus() !== 200 || !is_array($answer)) {
            throw new \RuntimeException("The search engine answered with status {$client->getStatus()}.");
        }
        return $answer;
    }

    private function setting(string $engine, string $name): string
    {
        return (string) $this->settings->getValue("catalog/search/{$engine}_$name");
    }
}
