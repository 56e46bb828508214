<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Urls;

use Magento\Framework\UrlInterface;
use Magento\Store\Model\StoreManagerInterface;
use Magento\UrlRewrite\Model\UrlFinderInterface;
use Storehand\Companion\Api\Data\Urls\Trace;
use Storehand\Companion\Model\OptionalModules;

/**
 * Follows redirects from path to path, and across store views, until one ends or repeats.
 */
class Tracer
{
    public const LOOP = 'loop';

    // Where browsers give up.
    private const MOST_REDIRECTS = 20;
    private const WEB_ADDRESS = '~^https?://~i';

    public function __construct(
        private readonly OptionalModules $modules,
        private readonly StoreManagerInterface $stores,
        private readonly Destinations $destinations,
    ) {
    }

    public function trace(int $storeId, string $address): Trace
    {
        $this->stores->getStore($storeId);
        $finder = $this->modules->get(UrlFinderInterface::class);
        $rewrites = [];
        while (count($rewrites) <= self::MOST_REDIRECTS) {
            $place = $this->placeOf($address, $storeId);
            if ($place === null) {
                return new Trace(array_values($rewrites), 'external', true);
            }
            [$storeId, $path] = $place;
            $found = $finder->findOneByData(['request_path' => $path, 'store_id' => $storeId]);
            if ($found === null) {
                $ending = $this->destinations->withoutRewrite($path, $storeId);
                return new Trace(array_values($rewrites), $ending, $ending !== Destinations::NOTHING);
            }
            $rewrite = UrlRewrites::fromRow($found->toArray());
            $key = "$storeId {$rewrite->getRequestPath()}";
            if (isset($rewrites[$key])) {
                break;
            }
            $rewrites[$key] = $rewrite;
            if (!$rewrite->getRedirectType()) {
                $live = $this->destinations->isLive($rewrite);
                return new Trace(array_values($rewrites), $rewrite->getEntityType(), $live);
            }
            $address = $rewrite->getTargetPath();
        }
        return new Trace(array_values($rewrites), self::LOOP, false);
    }

    /**
     * Of the views that share an address, a shopper stays in the current one.
     *
     * @return array{int, string}|null the view and the path in it; null for another site
     */
    private function placeOf(string $address, int $storeId): ?array
    {
        $address = substr($address, 0, strcspn($address, '?#'));
        if (!preg_match(self::WEB_ADDRESS, $address)) {
            return [$storeId, ltrim($address, '/')];
        }
        $address = preg_replace(self::WEB_ADDRESS, '', $address);
        [$place, $longest] = [null, 0];
        foreach ([$this->stores->getStore($storeId), ...$this->stores->getStores()] as $store) {
            $base = preg_replace(self::WEB_ADDRESS, '', $store->getBaseUrl(UrlInterface::URL_TYPE_LINK, true));
            if (strlen($base) > $longest && stripos("$address/", $base) === 0) {
                $longest = strlen($base);
                $place = [(int) $store->getId(), substr($address, $longest)];
            }
        }
        return $place;
    }
}
