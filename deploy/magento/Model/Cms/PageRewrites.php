<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Cms;

use Magento\Cms\Model\Page;
use Magento\CmsUrlRewrite\Model\CmsPageUrlRewriteGenerator;
use Magento\UrlRewrite\Model\UrlFinderInterface;
use Magento\UrlRewrite\Model\UrlPersistInterface;
use Storehand\Companion\Model\OptionalModules;

class PageRewrites
{
    public function __construct(private readonly OptionalModules $modules)
    {
    }

    /**
     * Gives a page its address in the views that it has gained, and takes its rewrites from those it has lost.
     *
     * @param Page $page
     */
    public function follow(object $page): void
    {
        if (!$this->modules->has('Magento_CmsUrlRewrite')) {
            return;
        }
        $own = ['entity_type' => CmsPageUrlRewriteGenerator::ENTITY_TYPE, 'entity_id' => $page->getId()];
        $wanted = [];
        foreach ($this->modules->get(CmsPageUrlRewriteGenerator::class)->generate($page) as $rewrite) {
            $wanted[$rewrite->getStoreId()] = $rewrite;
        }
        [$missing, $lost] = [$wanted, []];
        foreach ($this->modules->get(UrlFinderInterface::class)->findAllByData($own) as $rewrite) {
            if (!isset($wanted[$rewrite->getStoreId()])) {
                $lost[] = $rewrite->getStoreId();
            } elseif ($rewrite->getRequestPath() === $page->getIdentifier()) {
                unset($missing[$rewrite->getStoreId()]);
            }
        }
        $storage = $this->modules->get(UrlPersistInterface::class);
        if ($lost) {
            $storage->deleteByData($own + ['store_id' => $lost]);
        }
        $storage->replace(array_values($missing));
    }
}
